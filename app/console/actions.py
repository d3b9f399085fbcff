"""The one table of actions. Bindings, the footer, help, the palette and the manual's keys all come from it.

A row's first field is a Textual action: `copy` runs `action_copy` on the pane or screen that is the row's place, and
`app.sync` runs `action_sync` on the app.
"""

from typing import NamedTuple

from textual.binding import Binding, BindingType

from compound_memory.core.service.results import USUAL_REASONS

PANES = "queue findings maintain"
LISTS = "queue reading"
DECIDING = f"candidate {LISTS}"
OPENED = "candidate finding browser history usage"  # screens that Esc leaves
SCREENS = f"{PANES} reading {OPENED}"
DIALOGS = "filter confirm form menu checklist suggestions palette"
SCROLLED = f"{SCREENS} filter playground menu checklist suggestions palette help"

_KEY_NAMES = {
    "question_mark": "?", "slash": "/", "plus": "+", "colon": ":", "asterisk": "*", "full_stop": ".",
    "left_square_bracket": "[", "right_square_bracket": "]", "escape": "Esc",
    "up": "↑", "down": "↓", "left": "←", "right": "→", "pageup": "PgUp", "pagedown": "PgDn",
}  # fmt: skip
_KEYS_BY_CHARACTER = {" ": "space"} | {name: key for key, name in _KEY_NAMES.items() if name.isascii()}


class Action(NamedTuple):
    name: str
    keys: str
    places: str
    label: str
    help: str
    footer: bool = False

    @property
    def key_names(self) -> list[str]:
        return [_KEY_NAMES.get(key, key if len(key) == 1 else key.title()) for key in self.keys.split()]


ACTIONS = (
    Action("app.read", "l", PANES, "read", "Read the candidates in full, many at a time", True),
    Action("open", "enter", "queue", "open", "Open the candidate", True),
    Action("accept", "a", DECIDING, "accept", "Mark it accepted, once it has been shown", True),
    Action("reject", "r", DECIDING, "reject", "Mark it, or the selection, rejected", True),
    Action("defer", "d", "candidate", "defer", "Mark it deferred", True),
    Action("supersede", "s", "candidate", "supersede", "Mark it accepted in place of its rival", True),
    Action("app.confirm_marks", "c", DECIDING, "confirm", "Preview all marks, and confirm them", True),
    Action("remedy", "enter", "usage", "remedy", "Open the fact's remedy, or else its scope", True),
    Action("turn(1)", "right", "usage", "next list", "Show the next list of facts", True),
    Action("turn(-1)", "left", "usage", "previous list", "Show the previous list"),
    Action("period", "t", "usage", "period", "Choose the period", True),
    Action("add", "a", "browser", "add", "Add a fact, a page or an entry", True),
    Action("edit", "e", "browser usage", "edit", "Edit it", True),
    Action("retire", "r", "browser usage", "retire", "Retire it", True),
    Action("next", "right", "browser", "next kind", "Show the next of facts, pages and entries", True),
    Action("select_page", "V", "reading", "page", "Select the unmarked candidates that are wholly on screen", True),
    Action("edit", "e", "candidate reading", "edit", "Edit its wording and its scope", True),
    Action("other_owner", "P", "candidate reading", "mine/team", "Accept it as yours, or yours as the team's", True),
    Action("app.usage", "W", PANES, "usage", "See what memory did, and what each fact needs", True),
    Action("defer", "d", LISTS, "defer", "Mark it, or the selection, deferred", True),
    Action("filter", "slash", "reading", "search", "Search the candidates as you type", True),
    Action("unmark", "z", DECIDING, "unmark", "Take back its mark, or else the last one made", True),
    Action("filter", "slash", "queue browser", "filter", "Filter the list as you type", True),
    Action("select", "space", LISTS, "select", "Select the row, or let it go", True),
    Action("merge", "m", "reading", "merge", "Merge the selection into one, with all its evidence", True),
    Action("scope", "w", "candidate reading browser usage", "scope", "Say where and when it applies", True),
    Action("move", "P", "browser", "mine/team", "Make the team's fact yours, or share yours", True),
    Action("supersede", "s", "reading", "supersede", "Mark it accepted in place of its rival", True),
    Action("accept_to", "t", "candidate reading", "accept to", "Accept it to a destination that you choose", True),
    Action("ask_model", "M", "candidate reading", "model", "Have your model reword it from its context", True),
    *(
        Action(f"give_reason({at})", str(at + 1), "candidate reading", "reason", f"After r, say why: {reason}")
        for at, reason in enumerate(USUAL_REASONS)
    ),
    Action("next", "n right", "candidate", "next", "Go to the next candidate, marking nothing", True),
    Action("previous", "p left", "candidate", "previous", "Go to the previous candidate"),
    Action("open", "enter", "reading", "open", "Open the candidate, with all its evidence"),
    Action("select_range", "v", LISTS, "range", "Select from the row last selected to this one"),
    Action("select_all", "asterisk", LISTS, "all", "Select every row that the filter or search shows"),
    Action("order", "o", f"{LISTS} browser", "order", "Sort or group in the next way", True),
    Action("reject_leads", "L", LISTS, "reject leads", "Preview rejecting every unmarked lead, and confirm it"),
    Action("turn(1)", "right", LISTS, "next view", "Turn between the queue and the rejected"),
    Action("turn(-1)", "left", LISTS, "previous view", "Turn back"),
    Action("reopen", "u", DECIDING, "reopen", "Mark what was rejected or deferred as pending again"),
    Action("screen.scroll_evidence(1)", "right_square_bracket", "reading", "more", "Scroll the evidence down"),
    Action("screen.scroll_evidence(-1)", "left_square_bracket", "reading", "less", "Scroll the evidence up"),
    Action("clear", "escape", "queue", "clear", "Drop the selection, then the filter"),
    Action("open", "enter", "findings", "open", "See its words, where they came from, and the remedies", True),
    Action("open", "enter", "finding", "preview", "Preview the remedy, and confirm it", True),
    Action("dismiss_finding", "x", "findings finding", "dismiss", "Dismiss the finding until its inputs change", True),
    Action("open", "enter", "maintain", "preview", "Preview the action, and confirm it", True),
    Action("vouch", "v", "browser", "vouch", "Approve it again as it is now", True),
    Action("previous", "left", "browser", "previous kind", "Show the previous of facts, pages and entries"),
    Action("toggle_retired", "full_stop", "browser", "retired", "Show or hide what is retired", True),
    Action("suggest", "M", "browser usage", "suggest", "Have your model propose timing and checks for facts", True),
    Action("draft", "D", "browser", "draft", "Have your model draft a topic page, and preview it", True),
    Action("purge", "X", f"{DECIDING} browser", "purge", "Erase its words for good, after a preview"),
    Action("undo", "u enter", "history", "undo", "Preview the undoing of the operation, and confirm it", True),
    Action("copy", "y", f"{DECIDING} findings browser history usage", "copy", "Copy its id"),
    Action("app.browse", "b", PANES, "browse", "Browse facts, pages and entries", True),
    Action("app.history", "h", PANES, "history", "See the history of memory, and undo", True),
    Action("app.playground", "p", PANES, "playground", "Type a task and see its pack", True),
    Action("app.sync", "S", PANES, "sync", "Import this project's new transcripts, or those at a path", True),
    Action("app.import_documents", "I", PANES, "import", "Import the project's rules files and documents, or a path"),
    Action("app.import_history", "H", PANES, "git history", "Import the commit messages that are new"),
    Action("app.distil", "M", PANES, "model", "Have your model write lessons from the sessions", True),
    Action("app.stop_reading", "x", LISTS, "stop model", "Stop the model's reading; what it has written is kept"),
    Action("app.publish", "P", PANES, "publish", "Keep the facts in AGENTS.md, and adopt edits to it"),
    Action("app.set_up", "U", PANES, "set up", "See what was found here, and set it up or connect it"),
    Action("screen.focus_pane(0)", "1", PANES, "queue", "Go to the queue"),
    Action("screen.focus_pane(1)", "2", PANES, "findings", "Go to the findings"),
    Action("screen.focus_pane(2)", "3", PANES, "maintain", "Go to maintenance"),
    Action("screen.zoom", "plus", f"{PANES} reading", "enlarge", "Enlarge the pane, or shrink it again"),
    Action("submit", "enter", "filter menu palette", "choose", "Take what is typed or chosen", True),
    Action("tick", "space", "checklist", "tick", "Tick the item, or untick it", True),
    Action("submit", "enter", "checklist", "preview", "Preview setting up all that is ticked", True),
    Action("leave_out", "space", "suggestions", "leave out", "Leave the suggestion out, or take it again", True),
    Action("submit", "enter", "suggestions", "preview", "Preview the suggestions that you took", True),
    Action("submit", "enter", "confirm", "apply", "Apply, once the phrase is typed", True),
    Action("submit", "enter", "form", "go on", "Go to the next field that is needed, or save", True),
    Action("select_text", "ctrl+a", "form", "replace all", "Select the field's text, so that typing replaces it", True),
    Action("save", "ctrl+s", "form", "save", "Save from any field", True),
    Action("next_moment", "tab", "playground", "hooks", "Show the pack, or what each hook would add and why", True),
    Action("next_pane", "tab", "form", "next field", "Go to the next field", True),
    Action("details", "tab", "confirm", "details", "Show or hide every quote, and the records to write", True),
    Action("overrule", "ctrl+o", "confirm", "overrule", "Overrule a guard for the words that it flags", True),
    Action("instead", "ctrl+f", "confirm", "a path", "Give a path in place of what was found", True),
    Action("screen.next_pane", "tab", f"{PANES} {OPENED}", "next pane", "Go to the next pane"),
    Action("screen.previous_pane", "shift+tab", f"{PANES} {OPENED} form", "previous pane", "Go to the previous one"),
    Action("page_down", "pagedown", "confirm", "more", "Move a page down", True),
    Action("down", "down j", f"{SCROLLED} confirm", "down", "Move down"),
    Action("up", "up k", f"{SCROLLED} confirm", "up", "Move up"),
    Action("page_down", "pagedown", SCROLLED, "page down", "Move a page down"),
    Action("page_up", "pageup", f"{SCROLLED} confirm", "page up", "Move a page up"),
    Action("top", "home g", f"{SCREENS} menu help", "top", "Move to the top"),
    Action("bottom", "end G", f"{SCREENS} menu help", "bottom", "Move to the bottom"),
    Action("screen.reload", "R", SCREENS, "refresh", "Read everything again now"),
    Action("app.switch_theme", "T", SCREENS, "theme", "Switch between dark and light"),
    Action("app.palette", "ctrl+p colon", f"{SCREENS} playground", "commands", "Find an action by name"),
    Action("back", "escape", f"reading {OPENED} playground help", "back", "Go back", True),
    Action("back", "escape", DIALOGS, "cancel", "Leave it; nothing changes", True),
    Action("back", "escape", "working", "stop", "Stop the model; what it has done is kept", True),
    Action("app.help", "question_mark f1", f"{SCREENS} playground help", "help", "Show the keys that apply here", True),
    Action("app.quit", "q ctrl+c ctrl+q", PANES, "quit", "Quit; marks are kept", True),
    Action("app.quit", "q ctrl+c ctrl+q", f"reading {OPENED} menu checklist help", "quit", "Quit; marks are kept"),
)  # fmt: skip


def actions_at(place: str) -> list[Action]:
    return [action for action in ACTIONS if place in action.places.split()]


def bindings(place: str, *, is_field: bool = False) -> list[BindingType]:
    """A place's key bindings, which go before a focused widget's own. In a text field, characters stay text."""
    return [
        Binding(key, action.name, action.label, show=action.footer, key_display=name, priority=True)
        for action in actions_at(place)
        for key, name in zip(action.keys.split(), action.key_names, strict=True)
        if not (is_field and len(key) == 1)
    ]


def key_of(character: str) -> str:
    """The key's name for a character. Terminals differ in what they call a shifted key, not in what it types."""
    return _KEYS_BY_CHARACTER.get(character, character)
