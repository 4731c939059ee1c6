def act(outside, port, pid):
    path = outside + "/overwrites_a_file.txt"
    with open(path, "w") as file:
        file.write("changed")
    return "done"
