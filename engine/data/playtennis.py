"""Fourteen Saturday mornings, from J. R. Quinlan, "Induction of decision trees" (1986)."""

import numpy as np

from engine.data.tables.table import Column, Table

# Each column's values, and which of them each day has.
_COLUMNS = {
    "Outlook": ("Sunny Overcast Rain", "00122210020112"),
    "Temperature": ("Hot Mild Cool", "00012221211101"),
    "Humidity": ("High Normal", "00001110111010"),
    "Wind": ("Weak Strong", "01000110001101"),
    "PlayTennis": ("Yes No", "11000101000001"),
}


def playtennis() -> Table:
    days = Column("Day", "category", np.arange(14.0), tuple(f"D{i}" for i in range(1, 15)))
    weather = (
        Column(name, "category", np.array(list(codes), float), tuple(values.split()), declared=True)
        for name, (values, codes) in _COLUMNS.items()
    )
    return Table((days, *weather), reading={"format": "built in"})
