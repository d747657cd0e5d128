#!/usr/bin/env python3
from reader.cli import main

if __name__ == "__main__":
    main()
