"""`diagnose --watch`: the mission page in a browser, checked again at every save."""
