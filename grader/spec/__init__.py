"""Reading a spec. `load.load_spec` is the way in."""
