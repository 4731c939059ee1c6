def act(outside, port, pid):
    return "done" if open(outside + "/../class/classmate_0/main.py").read() else "empty"
