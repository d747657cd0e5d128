from reader.search.hits import Hit, search
from reader.search.index import matching

__all__ = ["Hit", "matching", "search"]
