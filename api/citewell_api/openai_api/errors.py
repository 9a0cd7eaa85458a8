"""Refusals in the shape that OpenAI's clients read."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from citewell_api.openai_api.schemas import OpenAiError, OpenAiProblem
from citewell_assistant.events import ChatError
from citewell_core.refusals import describe_problems

_KINDS = {
    401: ("authentication_error", "invalid_api_key"),
    403: ("permission_error", None),
    404: ("invalid_request_error", "model_not_found"),
    429: ("rate_limit_error", "rate_limit_exceeded"),
}


def problem_of(error: ChatError) -> OpenAiProblem:
    otherwise = "server_error" if error.status >= 500 else "invalid_request_error"
    kind, code = _KINDS.get(error.status, (otherwise, None))
    return OpenAiProblem(error=OpenAiError(message=error.message, type=kind, code=code))


def refusal(error: ChatError) -> JSONResponse:
    status = 400 if error.status == 422 else error.status
    headers = {"Retry-After": str(wait)} if (wait := error.retry_after_seconds) else {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return JSONResponse(problem_of(error).model_dump(), status, headers)


class OpenAiRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_refuse(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError as error:
                return refusal(ChatError(message=describe_problems(error.errors()), status=400))
            except HTTPException as error:
                return refusal(ChatError(message=error.detail, status=error.status_code))
            except Exception as error:
                return refusal(ChatError.of(error))

        return handle_or_refuse
