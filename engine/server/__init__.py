"""The page and the HTTP API: parse a request, make one library call, answer in JSON.

Importing this loads no web framework; `app` and `running` need the `server` extra.
"""
