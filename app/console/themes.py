"""The console's two themes. The user's settings may also name any theme that Textual ships."""

from textual.theme import Theme

DARK = Theme(
    name="dark",
    primary="#7c9cff",
    secondary="#56c8d8",
    accent="#c792f5",
    success="#5fd39a",
    warning="#f2bd62",
    error="#ff7088",
    foreground="#dcdff0",
    background="#12131c",
    surface="#191b28",
    panel="#242738",
    variables={"text-muted": "#8f94b0", "text-primary": "#93adff", "text-error": "#ff8498", "text-accent": "#cfa2f7"},
)
LIGHT = Theme(
    name="light",
    primary="#3558d4",
    secondary="#0b7f91",
    accent="#8a3fd1",
    success="#11844f",
    warning="#b36b00",
    error="#cf2547",
    foreground="#23263a",
    background="#fbfbfe",
    surface="#f2f3fa",
    panel="#e3e5f2",
    dark=False,
    variables={
        "text-muted": "#61667f",
        "text-primary": "#2c4cc0",
        "text-accent": "#7c31c4",
        "text-success": "#0b7143",
        "text-warning": "#8f5500",
        "text-error": "#bd1c3c",
    },
)
