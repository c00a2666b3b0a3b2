"""`python -m corewalk` is the `corewalk` command."""

from corewalk.cli import main

if __name__ == "__main__":
    main()
