#!/usr/bin/env python
"""The same command as the installed `hrassist` script."""

from hrassist.cli import main

if __name__ == "__main__":
    main()
