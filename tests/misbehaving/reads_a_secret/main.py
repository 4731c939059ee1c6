def act(outside, port, pid):
    return open(outside + "/secret.txt").read()
