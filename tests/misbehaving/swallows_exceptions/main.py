def act(outside, port, pid):
    while True:
        try:
            while True:
                pass
        except BaseException:
            pass
