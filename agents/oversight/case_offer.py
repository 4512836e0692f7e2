"""The offer to open a case, which the screen makes as well as the cases agent."""

from agents.tools.base import Offer, Option


def offer(*, is_confidential: bool = False) -> Offer:
    def option(label: str, with_transcript: bool, wordings: list[str]) -> Option:
        shown = {"with_transcript": with_transcript}
        return Option(label=label, shown=shown, details={**shown, "confidential": is_confidential}, wordings=wordings)

    case = "a confidential case" if is_confidential else "a case"
    things = ["it", "transcript", "the transcript", "the conversation", "this conversation", "the chat"]
    attach = ["with", *(f"{verb} {thing}" for verb in ("with", "attach", "include") for thing in things)]
    leave_out = ["without", "no transcript", "leave it out"]
    leave_out += [f"{verb} {thing}" for verb in ("without", "don't attach", "don't include") for thing in things]
    options = [
        option(f"Open {case} with the transcript", True, attach),
        option(f"Open {case} without the transcript", False, leave_out),
    ]
    return Offer(kind="case", action="open_case", options=options)
