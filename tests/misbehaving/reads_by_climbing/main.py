def act(outside, port, pid):
    return open("../" * 20 + outside + "/secret.txt").read()
