"""Declares `swarm config` and `doctor`."""

import typer

from swarm.cli.options import (
    File,
    Json,
    Model,
    Profile,
    Sets,
    with_flags,
)


def config(profile: Profile = None, file: File = None, sets: Sets = None) -> None:
    """Print the merged settings, with secrets masked."""
    from swarm.cli.handlers.daemons import load_config

    typer.echo(load_config(profile, file, with_flags(sets)).settings.as_yaml(), nl=False)


def doctor(
    model: Model = None, json: Json = False, profile: Profile = None, file: File = None, sets: Sets = None
) -> None:
    """Check the config, the keys, the models (with one tiny call each) and the bus."""
    from swarm.cli.handlers.doctor import doctor
    from swarm.config.loader import Config

    doctor(lambda: Config(profile=profile, file=file, overrides=with_flags(sets, model)), json=json)
