def twice(input_1: object, input_2: object) -> object:
    raise NotImplementedError


def count_up() -> object:
    raise NotImplementedError


def tomorrow(input_1: object) -> object:
    raise NotImplementedError


def price() -> object:
    raise NotImplementedError
