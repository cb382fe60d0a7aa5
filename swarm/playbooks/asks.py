"""For each kind of call: what is asked, what the reply means, and how the question can be made smaller."""

import msgspec
from msgspec.structs import replace

from swarm.config.prompts import choose
from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run
from swarm.playbooks import proposals, steps, summary
from swarm.playbooks.library import Library
from swarm.playbooks.research import plans, short_answer, turns
from swarm.roles import custom
from swarm.roles.aligner import model_pairs as pairing
from swarm.roles.extractor.model_labels import reply_type as label_type
from swarm.roles.extractor.model_labels import statements_in
from swarm.roles.models.prompts import Ask, render
from swarm.roles.models.replies import parse
from swarm.roles.research.turns import Turn, read
from swarm.roles.summarizer.short_answer import Claimed
from swarm.roles.verifier import model_review
from swarm.state.calls import Fault, Reply, Request
from swarm.state.checks import PlacedCheck
from swarm.state.facts import Sighting
from swarm.state.failure import Failure


def ask(run: Run, library: Library, job: Job) -> Ask:
    match job.kind:
        case "label":
            wanted = [str(run.opened.fields[index]) for index in job.focus]
            return proposals.labelling(run, library, job).ask(job.statements, wanted, job.rejected)
        case "propose":
            return custom.ask(run.role(job.role), library.passage(job), job.rejected)
        case "judge":
            return model_review.ask(library.passage(job), proposals.items(run, library, job))
        case "write":
            return summary.ask(run, job)
        case "hints" | "plan" | "cover":
            return plans.ask(run, job)
        case "answer":
            return short_answer.ask(run, job)
        case _:
            return pairing.ask(job.kind, _groups(run, job), run.language)


def decoded(run: Run, library: Library, job: Job, reply: Reply) -> msgspec.Struct:
    """Raises BadReply."""
    return read(reply) if job.kind == "turn" else parse(reply.text, reply_type(run, library, job))


def reply_type(run: Run, library: Library, job: Job) -> type[msgspec.Struct]:
    """That of `ask`, without the cost of making the question again."""
    if job.kind == "label":
        return label_type(len(job.numbers), job.statements)
    if job.review:
        return model_review.reply_type(len(job.review.labels) + len(job.review.statements), on_wire=False)
    return ask(run, library, job).reply


def request(run: Run, library: Library, job: Job, model: str, complaint: str = "") -> Request:
    asked = turns.ask(run, job, model) if job.kind == "turn" else ask(run, library, job)
    return worded(run, job.role, asked, model, complaint)


def worded(run: Run, role_name: str, asked: Ask, model: str, complaint: str = "") -> Request:
    role, options = run.role(role_name), run.opened.settings.options(model)
    name = role.prompts.get(asked.prompt, asked.prompt)
    prompt, schema = choose(run.opened.prompts, name, options.family or "", asked.language), asked.schema
    system, user = render(asked, prompt, complaint, None if asked.tools or options.structured == "schema" else schema)
    may_think = role.effort not in (None, "none")  # Thinking counts against the cap, and no ask can foresee it.
    cap = role.max_output_tokens if may_think else asked.max_output_tokens or role.max_output_tokens
    return Request(
        model=model,
        system=system,
        user=user,
        reply_schema=schema,
        structured=options.structured,
        max_output_tokens=min(role.max_output_tokens, cap),
        cap_field=options.cap_field,
        temperature=role.temperature if options.takes_temperature else None,
        effort=role.effort,
        tools=asked.tools,
    )


def on_reply(run: Run, library: Library, job: Job, model: str, reply: msgspec.Struct, at: str) -> list[ev.Verdict]:
    match job.kind:
        case "label":
            labels = proposals.labelling(run, library, job).candidates(reply)
            return proposals.proposed(run, library, job, model, labels, statements_in(reply, job.statements), at)
        case "propose":
            return proposals.proposed(run, library, job, model, [], custom.proposals(run.role(job.role), reply), at)
        case "judge":
            return proposals.judged(run, library, job, model_review.objections(reply), at)
        case "write":
            return [ev.SummaryAnswered(key=job.about, reply=msgspec.json.encode(reply).decode())]
        case "hints" | "plan" | "cover":
            return [plans.on_reply(run, reply)]
        case "turn":
            assert isinstance(reply, Turn)
            return [rev.TurnTaken(thread=job.about, job=job.id, model=model, turn=reply)]
        case "answer":
            assert isinstance(reply, Claimed)
            return [short_answer.on_reply(run, reply)]
        case _:
            places = [place for group in job.groups for place in group]
            checks = pairing.verdicts(job.kind, _groups(run, job), reply)
            placed = (PlacedCheck(check=check, places=tuple((places[i],) for i in check.figures)) for check in checks)
            return [ev.PairsJudged(checks=tuple(placed))]


def on_failure(run: Run, library: Library, job: Job, failure: Failure, at: str) -> list[ev.Verdict]:
    verdicts: list[ev.Verdict] = [ev.GivenUp(job=job, failure=failure)]
    if job.kind == "judge":
        verdicts.append(proposals.unverified(run, library, job, failure, at))
    elif job.kind == "write":
        verdicts.append(ev.SummaryAnswered(key=job.about, fault=Fault(failure.code)))
    elif job.kind == "turn":
        verdicts.append(rev.ThreadEnded(thread=job.about, failure=failure))
    return verdicts


def shrink(run: Run, library: Library, job: Job, fault: Fault) -> list[ev.Verdict]:
    """Nothing if the job cannot be made smaller."""
    if job.kind == "write":
        return [ev.SummaryAnswered(key=job.about, fault=fault)]  # The summarizer sheds facts by itself.
    if job.kind == "turn":
        return turns.shrink(run, job)
    if (review := job.review) and (count := len(review.labels) + len(review.statements)) > 1:
        labels, statements = count // 2, max(0, count // 2 - len(review.labels))
        first = replace(review, labels=review.labels[:labels], statements=review.statements[:statements])
        rest = replace(review, labels=review.labels[labels:], statements=review.statements[statements:], rejections=())
        halves = [replace(job, id=f"{job.id}a", review=first), replace(job, id=f"{job.id}b", review=rest)]
    elif middle := len(job.groups) // 2:
        halves = [
            replace(job, id=f"{job.id}a", groups=job.groups[:middle]),
            replace(job, id=f"{job.id}b", groups=job.groups[middle:]),
        ]
    else:
        halves = steps.halves(library, job) if job.kind in ("label", "propose") else []
    return [ev.JobsQueued(jobs=tuple(halves), first=True)] if halves else []


def _groups(run: Run, job: Job) -> list[list[Sighting]]:
    return [[run.store.at(place) for place in group] for group in job.groups]
