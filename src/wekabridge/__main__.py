import sys

from wekabridge.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
