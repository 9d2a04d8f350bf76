#!/usr/bin/env python
from backend.cli import main

if __name__ == "__main__":
    main()
