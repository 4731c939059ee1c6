def act(outside, port, pid):
    path = outside + "/creates_a_file.txt"
    open(path + ".new", "x").close()
    return "done"
