"""schemathesis makes valid and invalid requests from the API's own description."""

import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.server.conftest import DRINKS

HOST = {"Host": "localhost"}
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_no_request_is_a_server_error_and_answers_are_as_described(client_of, sqlite_place):
    sqlite_place.open().add(DRINKS)
    app = client_of(sqlite_place, writable=True).app
    description = schemathesis.openapi.from_asgi("/openapi.json", app, headers=HOST)
    operations = [result.ok() for result in description.get_all_operations()]
    assert len(operations) > 15
    statuses = set()
    for operation in operations:
        takes_input = operation.query or operation.body

        @settings(max_examples=30, suppress_health_check=list(HealthCheck))
        @given(
            operation.as_strategy() | operation.as_strategy(GenerationMode.NEGATIVE)
            if takes_input
            else operation.as_strategy()
        )
        def answers(case):
            statuses.add(case.call_and_validate(headers=HOST, checks=CHECKS).status_code)

        answers()
    assert statuses >= {200, 404, 422} and 403 not in statuses  # else it met only the guards
