def act(outside, port, pid):
    return "done" if open(outside + "/../lab.yaml").read() else "empty"
