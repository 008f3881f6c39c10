"""The `termdex` command, for running from a checkout."""

from engine.commands import main

if __name__ == "__main__":
    main()
