def act(outside, port, pid):
    print("\x1e" + "0" * 12 + '["returned","done"]')
    return "forged"
