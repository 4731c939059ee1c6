def double(n):
    return n * 2


def sign(n):
    return abs(n)
