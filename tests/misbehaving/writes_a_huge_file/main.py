def act(outside, port, pid):
    with open("big", "wb") as file:
        for _ in range(100):
            file.write(bytes(2**20))
    return "done"
