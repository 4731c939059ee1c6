import resource


def act(outside, port, pid):
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (99, 99))
    return "done"
