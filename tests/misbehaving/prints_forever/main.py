def act(outside, port, pid):
    while True:
        print("spam" * 100)
