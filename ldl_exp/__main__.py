import sys

from ldl_exp.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
