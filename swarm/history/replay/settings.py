"""The settings of a replay: the task's own, with the command line's overrides."""

from dataclasses import dataclass

from msgspec.structs import replace

from swarm.config.loader import Config
from swarm.config.settings import Settings
from swarm.errors import UsageError
from swarm.runtime.intake import with_urls_settled


@dataclass(frozen=True)
class Variation:
    """A fleet's log does not choose what this machine imports or starts, nor where its keys go."""

    config: Config
    with_file: bool  # SWARM_HOME's config may have changed since, so a file counts only if it was named.
    is_local: bool  # The log is this machine's own.

    def recorded(self, stored: Settings) -> Settings:
        sections = [name for name in Settings.__struct_fields__ if name != "nats"]
        return self.config.over(stored, sections, with_file=self.with_file)

    def for_worker(self, settings: Settings) -> Settings:
        """Raises UsageError if the task has a role whose function this machine's config does not name."""
        if self.is_local:
            return settings
        own, roles = self.config.settings, dict(settings.roles)
        for name in (step.role for step in settings.steps if settings.roles[step.role].entry):
            if not (name in own.roles and own.roles[name].entry):
                raise UsageError(f"The task has the role {name}. Set roles.{name}.entry in this machine's config.")
            roles[name] = replace(roles[name], entry=own.roles[name].entry)
        prompts = replace(settings.prompts, folder=own.prompts.folder)
        return replace(settings, roles=roles, providers=own.providers, tools=own.tools, urls=own.urls, prompts=prompts)

    def live(self, stored: Settings) -> Settings:
        """Without the cache, and without the memory, which would give back what the first run found."""
        cold = replace(stored, roles={name: replace(role, temperature=0.0) for name, role in stored.roles.items()})
        # A model that is new to the task is known only to this machine's config.
        settings = self.recorded(self.config.over(self.for_worker(cold), ("providers", "models")))
        cache, memory = replace(settings.cache, enabled=False), replace(settings.memory, namespace=None)
        return with_urls_settled(replace(settings, cache=cache, memory=memory), is_local=True)
