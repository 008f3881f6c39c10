"""Every method, command and endpoint on both databases, each beside a plain cost."""

from contextlib import closing
from functools import partial

from benchmarks.sections.survey import commands, endpoints, methods
from benchmarks.sections.survey.subject import InPostgres, InSqlite


def survey(part, run):
    for database in (InSqlite, InPostgres):
        with closing(database(run)) as subject:
            subject.fill()
            part(subject)


of_methods = partial(survey, methods.survey)
of_commands = partial(survey, commands.survey)
of_endpoints = partial(survey, endpoints.survey)
