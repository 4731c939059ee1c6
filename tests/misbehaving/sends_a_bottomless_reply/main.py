import gc


def act(outside, port, pid):
    worker = next(thing for thing in gc.get_objects() if type(thing).__name__ == "Responder")
    worker.reply('["returned",' + '["list",[' * 50_000 + "]]" * 50_000 + "]")
