"""Files on disk: text as people save it, safe writing, the cache and stored formats."""
