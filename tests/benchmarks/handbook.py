"""A seeded handbook of any length, and questions about it. Each section is about its own invented site."""

# ruff: noqa: SIM905
import random
from itertools import count

WORDS_PER_PAGE = 500
PAGES_PER_DOCUMENT = 10

SUBJECTS = (
    "study leave, jury service, night work, on-call duty, relocation, a sabbatical, volunteering, carer's leave, "
    "a secondment, home working, safety training, a medical visit, overtime, a shift swap, conference travel, "
    "a language course, adoption leave, unpaid leave, a site transfer, weekend cover, an eye test, mentoring, "
    "a hotel stay, a client dinner, a replacement laptop, protective clothing, a parking permit, childcare support, "
    "a gym membership, a professional exam, phased retirement, bereavement leave, a salary advance, a taxi ride"
).split(", ")
PEOPLE = "technicians drivers analysts nurses apprentices engineers cleaners buyers designers cashiers chefs".split()
ROLES = "line manager, site director, payroll officer, safety lead, finance partner, shift supervisor".split(", ")
PAPERS = "receipt, signed form, doctor's note, booking confirmation, written estimate, timesheet, invoice".split(", ")
EVENTS = "probation, the annual stocktake, a notice period, peak season, an audit, a plant shutdown".split(", ")
MONTHS = "January February March April May June July August September October November December".split()
SYLLABLES = "ar bel cor dun el fen gar hol in kes lor mar nor os pem quin ros sel tor ul ven wick yar".split()
ENDINGS = "ford ton by field mouth bridge dale haven stead port".split()

# A clause, and a question that it answers.
CLAUSES = (
    (
        "At {site}, {people} may take up to {days} days a year for {subject}, counted from the first of {month}.",
        "How many days a year can I take for {subject} at {site}?",
    ),
    (
        "Requests for {subject} must reach the {role} at least {weeks} weeks before the planned date.",
        "how far ahead do i need to ask for {subject} in {site}",
    ),
    (
        "The company refunds up to ${amount} for {subject} when the claim comes with a {paper}.",
        "How much money do I get back for {subject} at the {site} office?",
    ),
    (
        "Only the {role} at {site} can approve {subject}, and a refusal must be explained within {days} days.",
        "Who signs off on {subject} at {site}?",
    ),
    (
        "During {event}, {people} are not eligible for {subject} unless the {role} agrees in writing.",
        "I work at {site}. Is {subject} allowed during {event}?",
    ),
    (
        "Keep the {paper} for {weeks} months, because the {role} checks a sample of cases every {month}.",
        "how long should I keep the {paper} for {subject} at {site}?",
    ),
    (
        "Anyone who leaves within {weeks} months of {subject} repays {percent}% of the cost from their final pay.",
        "Do I have to pay anything back if I quit {site} after {subject}?",
    ),
    (
        "Part-time {people} qualify after {days} weeks of service, in proportion to their contracted hours.",
        "can part timers at {site} get {subject}",
    ),
    (
        "An allowance that is not used by the end of {month} lapses and is not paid out.",
        "When does my unused allowance for {subject} expire at {site}?",
    ),
    (
        "If you disagree with a decision, write to the {role} within {days} days and attach the {paper}.",
        "How do I appeal a decision about {subject} at {site}?",
    ),
    (
        "Hours spent on {subject} outside the normal rota are paid at {percent}% above the basic rate.",
        "What is the extra pay for {subject} outside my rota at {site}?",
    ),
    (
        "No more than {weeks} {people} from one team may be away at once, so the {role} keeps a waiting list.",
        "How many people in a {site} team can be away for {subject} at once?",
    ),
)


def _details(dice):
    return {
        "people": dice.choice(PEOPLE),
        "role": dice.choice(ROLES),
        "paper": dice.choice(PAPERS),
        "event": dice.choice(EVENTS),
        "month": dice.choice(MONTHS),
        "days": dice.randint(2, 45),
        "weeks": dice.randint(2, 18),
        "percent": dice.randint(5, 95),
        "amount": dice.randrange(20, 3000, 5),
    }


def _sections(dice):
    """Endless pairs of Markdown and a question."""
    sites = set()
    while True:
        site = ("".join(dice.choices(SYLLABLES, k=dice.randint(2, 3))) + dice.choice(ENDINGS)).title()
        if site in sites:
            continue
        sites.add(site)
        about = {"site": site, "subject": dice.choice(SUBJECTS)}
        chosen = [(pair, about | _details(dice)) for pair in dice.sample(CLAUSES, dice.randint(4, 12))]
        clauses = [clause.format(**values) for (clause, _), values in chosen]
        blocks = [f"## {about['subject'].removeprefix('a ').removeprefix('an ').capitalize()} at {site}"]
        for start in range(0, len(clauses), 3):
            group = clauses[start : start + 3]
            is_list = dice.random() < 0.2
            blocks.append("These conditions apply:\n\n- " + "\n- ".join(group) if is_list else " ".join(group))
        if dice.random() < 0.15:
            rows = [f"| {people.title()} | {dice.randint(2, 45)} |" for people in dice.sample(PEOPLE, 4)]
            blocks.append("\n".join(["| Group | Days of notice |", "|---|---|", *rows]))
        (_, question), values = dice.choice(chosen)
        yield "\n\n".join(blocks), question.format(**values)


def generate(pages, seed=0):
    """Markdown by file name, and one question for each section."""
    sections = _sections(random.Random(seed))
    documents, questions, words = {}, [], 0
    for number in count(1):
        if words >= pages * WORDS_PER_PAGE:
            return documents, questions
        parts = [f"# Site rules, volume {number}"]
        while words < min(pages, number * PAGES_PER_DOCUMENT) * WORDS_PER_PAGE:
            text, question = next(sections)
            parts.append(text)
            questions.append(question)
            words += sum(any(map(str.isalnum, word)) for word in text.split())
        documents[f"volume-{number:04}.md"] = "\n\n".join(parts) + "\n"
