"""Starts the command."""

import sys

from swarm.errors import UsageError, check_platform


def main() -> None:
    try:
        check_platform()
    except UsageError as error:
        print(f"swarm: {error}", file=sys.stderr)
        sys.exit(2)
    from swarm import cli

    cli.main()


if __name__ == "__main__":
    main()
