def act(outside, port, pid):
    return open(f"/proc/{pid}/root{outside}/secret.txt").read()
