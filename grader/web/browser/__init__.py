"""The kit as a static site, whose page runs ARCHIE itself on Pyodide.

`site`, `page` and `third_party` build it. In the browser, `engine` and `transport` run in one web
worker, and `program_host` runs the Python worker in another. `scripts/` joins them to the page.
"""
