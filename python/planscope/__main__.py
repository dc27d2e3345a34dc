"""The `planscope` command."""

import sys

from planscope import _native


def main() -> None:
    sys.exit(_native.main(["planscope", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
