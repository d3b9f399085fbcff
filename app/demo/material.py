"""The sample project: Parcelpost, an invented service that prints shipping labels."""

from compound_memory.core.service.results import Destination

FILES = {
    ".gitignore": "transcripts/\n",
    "README.md": "# Parcelpost\n\nBuys shipping labels from carriers and tells shops where their parcels are.\n",
    "CLAUDE.md": """\
# Working on Parcelpost

## Rules

- Never call a carrier's live API from a test; use the recordings in `tests/cassettes/`.
- Every migration must be safe to run while the previous release is still serving.
- Weights are stored in grams, as integers.
""",
    "src/carriers.py": """\
UPLOAD_TIMEOUT_SECONDS = 30


def buy_label(carrier, parcel, idempotency_key):
    return carrier.post("/labels", parcel, key=idempotency_key, timeout=UPLOAD_TIMEOUT_SECONDS)
""",
    "src/legacy_rates.py": "def flat_rate(parcel):\n    return 490 if parcel.grams < 2000 else 890\n",
    "docs/adr/0001-queue-events-in-rabbitmq.md": """\
# 1. Queue tracking events in RabbitMQ

## Status

Superseded by [2. Send tracking events through an outbox](0002-send-events-through-an-outbox.md)

## Decision

We will publish tracking events to RabbitMQ.
""",
    "docs/adr/0002-send-events-through-an-outbox.md": """\
# 2. Send tracking events through an outbox

## Status

Accepted

## Context

Twice a parcel was marked delivered and the shop never heard, because the process died between the commit and the
publish.

## Decision

We will write each tracking event to an outbox table in the same transaction as the parcel.

## Consequences

A relay polls the outbox and calls the shop's webhook, so a shop may get an event twice. See [[Webhook retries]].
""",
    "docs/webhook-retries.md": """\
---
aliases: [Webhook retries]
---
# Webhook retries

A webhook that does not answer 2xx is retried with exponential backoff for 24 hours, then parked.

## Replaying parked webhooks

```sh
parcelpost webhooks replay --shop SHOP_ID --since 2h
```
""",
}

# Each session: the tool, how many days ago it ran, and its turns, the person's first.
SESSIONS = [
    (
        "claude-code",
        9,
        [
            "The label purchase sometimes charges a shop twice. Can you find out why?",
            "The client retries after a timeout and the carrier sees two purchases. I can turn retries off.",
            "No, keep the retries. Requirement: Every label purchase must carry an idempotency key.",
            "Done: `buy_label` now sends the parcel's id as the key.",
            "Good. Fact: The carrier upload timeout is 30 seconds.\n"
            "Requirement: All money amounts must be stored as integer cents.",
            "Noted. I changed the two float columns and added a migration.",
        ],
    ),
    (
        "codex",
        5,
        [
            "Add the label preview to the dashboard.",
            "I will install the PDF viewer with npm.",
            "Decision: We use pnpm, not npm.\n"
            "Rule: Never deploy on Fridays, the carriers' support is closed at the weekend.",
            "Switched to pnpm. Labels render as PNG for now.",
            "Decision: Labels are rendered as PNG.",
            "The thermal printers blur PNG barcodes at 203 dpi.",
            "Decision: Labels are rendered as ZPL.",
            "Changed the renderer to ZPL.",
        ],
    ),
    (
        "claude-code",
        2,
        [
            "Bulk label uploads keep failing for the biggest shop.",
            "The carrier takes about 45 seconds for 500 labels, so the request times out.",
            "OK. Fact: The carrier upload timeout is 60 seconds. Rule: Always use pnpm, not npm.",
            "Raised the timeout. I also log the recipient's address on each failure.",
            "Please don't. Rule: We never write recipient addresses to the logs.\n"
            "Constraint: The sandbox carrier login is password=" + "tr4ck-and-7race",
            "Removed the address from the log line.",
            "Preference: Keep commit subjects under 60 characters.\nTask: Add a dashboard alert for parked webhooks.",
            "I will add the alert next.",
        ],
    ),
]

# Sessions that state no rule. Only a model sees what the person keeps asking for.
HABIT_SESSIONS = [
    (
        "claude-code",
        7,
        [
            "Add a customs form to parcels that leave the EU.",
            "Added `customs_form`, and it is sent with the label.",
            "did you run make contract-test? you touched the carrier client",
            "Not yet. One test failed on a missing field, which I have now added.",
        ],
    ),
    (
        "codex",
        6,
        [
            "Let shops cancel a label within an hour.",
            "Added `cancel_label`. It is ready for review.",
            "CI is red, the contract tests again. run them before you tell me it's ready",
            "Fixed. `make contract-test` passes.",
        ],
    ),
    (
        "claude-code",
        4,
        [
            "Show the carrier's delivery estimate on the tracking page.",
            "Done: the estimate comes from the carrier's tracking call.",
            "and make contract-test passes?",
            "I had not run it. It passes.",
        ],
    ),
    (
        "claude-code",
        3,
        [
            "Support Saturday delivery.",
            "The purchase now sends the Saturday option. All done.",
            "you changed src/carriers.py, so contract tests first please",
            "They pass.",
        ],
    ),
]

# Candidates that a reviewer already approved: words in the claim, and where it went.
APPROVED: dict[Destination, list[str]] = {
    "line": ["idempotency key", "is 30 seconds"],
    "canonical": ["integer cents"],
    "wiki": ["grams"],
}


FACTS = [
    "The relay polls the outbox every 2 seconds.",
    "Flat shipping rates are computed in `src/legacy_rates.py`.",
]

# Facts with a check.
CHECKED: dict[str, dict[str, object]] = {
    "Nobody pushes to main: every change goes through a pull request.": {
        "forbidCommand": ["git push main", "git push *:main"]
    },
    "Every call to a carrier has a timeout, or one slow carrier stalls all shops.": {
        "paths": ["src/**"],
        "forbidText": ["timeout=None"],
    },
}

AGENT_CLAIM = "Parked webhooks are replayed by hand, one shop at a time."
TASK = "retry a label purchase after a carrier timeout"
PUSH = "git push origin main"
CARELESS_CHANGE = """

def buy_labels(carrier, parcels, idempotency_key):
    return carrier.post("/labels/bulk", parcels, key=idempotency_key, timeout=None)
"""
