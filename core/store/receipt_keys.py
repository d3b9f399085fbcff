"""The keys of a change's `meta` and of a receipt's `details`. Neither ever holds a claim's words.

A merge can bring any receipt. Unknown keys are kept, and only the shapes that `models` names are checked.
"""

from typing import NotRequired, TypedDict

from compound_memory.core.store.results import (
    DispositionFields,
    LoggedDecision,
    LoggedPromotion,
    ReceiptKeys,
    ResultKeys,
)
from compound_memory.core.text.decoding import JsonObject


class Meta(TypedDict, total=False):
    candidate: str  # the ID@VERSION that it was promoted from
    conflictsWith: list[str]  # the claims in spite of which it was approved
    confirmed: bool  # a person vouched for it as it is
    overruled: list[str]  # the guards that a reviewer overruled for these words
    outlivesSource: bool  # a person kept the claim though its document had moved on
    originPurged: bool  # a purge gave this record its fate
    undeclared: bool  # the code declared nothing that the fact might name
    terms: JsonObject  # an entry's dates and labels
    personal: bool  # a dismissal or an erased candidate that concerns a personal fact
    kind: str  # of the finding that is dismissed

    # Sources and pages
    origin: str  # the file that it was copied from
    otherOrigins: list[str]  # more files with the same bytes
    byteLength: int
    source: str | None  # the preserved copy that a page was made from
    made: str  # the digest of the page that was made from it
    replaces: str  # the digest of the page's earlier text
    existed: bool  # the page was there before this change
    topic: bool  # the change follows from a statement's own
    statusStands: str | None  # the digest of a status which, a reviewer says, means that a decision stands

    # What AIWG's files or a bundle said of it
    approval: JsonObject
    disposition: DispositionFields
    sources: list[JsonObject]
    usage: JsonObject
    registeredAt: str
    updatedAt: str | None


class StoredDecision(LoggedDecision):
    acknowledgedWarnings: NotRequired[list[str]]


class Details(TypedDict, total=False):
    decisions: list[StoredDecision]
    promotions: list[LoggedPromotion]
    tombstones: list[str]  # what a purge keeps from being imported again
    foundEmpty: dict[str, list[list[str | int]]]  # by settings file: the user's empty tables, which removal leaves
    revisions: int  # how many of AIWG's revisions an adoption stands for
    pagesIndexed: int
    pull: JsonObject  # what `line pull` took, and from where
    published: dict[str, dict[str, str]]  # by file and number: digests of the lines that went in or out that often
    publishedFiles: dict[str, bool]  # the files in which publishing began, or ended
    # Kept so that a repeated confirmation prints them too.
    receipt: ReceiptKeys
    result: ResultKeys
