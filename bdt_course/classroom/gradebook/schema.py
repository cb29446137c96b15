"""What tables and columns a stored gradebook has, and so which format it is in."""

from sqlalchemy import Column, Connection, MetaData, inspect, select

from bdt_course.classroom.gradebook.tables import ASSIGNMENT, STATE


class Schema:
    def __init__(self, database: Connection) -> None:
        self._database, stored = database, inspect(database).get_multi_columns()
        self._columns = {table: {each["name"] for each in columns} for (_, table), columns in stored.items()}

    def format(self) -> int:
        """0 for an empty database. Format 1 did not name itself, and a gradebook of nbgrader's alone is like it."""
        if STATE.name in self._columns:
            return int(self._database.scalar(select(STATE.c.format)) or 1)
        return int(ASSIGNMENT.name in self._columns)

    def lacks(self, wanted: MetaData) -> list[Column]:
        columns = (column for table in wanted.tables.values() for column in table.c)
        return [column for column in columns if column.name not in self._columns.get(column.table.name, ())]
