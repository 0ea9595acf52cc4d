import sys

from foldbook.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
