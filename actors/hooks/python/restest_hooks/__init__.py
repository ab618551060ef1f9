"""Hooks for restest: change requests, judge replies, and set a run up.

`restest run --hooks hooks.py` supplies this module itself. The installed copy is for editors and type checkers.
"""

from __future__ import annotations

import base64
import faulthandler
import importlib.machinery
import importlib.util
import json
import os
import signal
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping, MutableMapping
from types import AsyncGeneratorType, FrameType, GeneratorType
from typing import Any, NamedTuple, TypeVar, overload

__all__ = ["Headers", "Reply", "Request", "Run", "before", "check", "setup", "teardown"]


class Headers(MutableMapping[str, str]):
    """Names are in any letter case. The values of a repeated name are joined by commas."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values: dict[str, str] = {}
        self.update(values)

    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    def __setitem__(self, name: str, value: str) -> None:
        if not isinstance(value, str):
            raise TypeError(f"the header {name} must be a str, not {type(value).__name__}")
        self._values[name.lower()] = value

    def __delitem__(self, name: str) -> None:
        del self._values[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


class _Message:
    # Of `_json` as the bytes have it. None until it is asked for.
    _spelling: str | None

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.headers: Headers = Headers(given["headers"])
        self.body = base64.b64decode(given["body"])

    @property
    def body(self) -> bytes:
        """The bytes, with any change that was made to `json`."""
        if self._spelling is not None and (spelling := _spell(self._json)) != self._spelling:
            self._body, self._spelling = spelling.encode(), spelling
        return self._body

    @body.setter
    def body(self, body: bytes) -> None:
        if not isinstance(body, (bytes, bytearray)):
            raise TypeError(f"a body must be bytes, not {type(body).__name__}")
        self._body = bytes(body)
        self._json: Any = None
        self._spelling = None

    @property
    def json(self) -> Any:
        """The body as JSON, or None if it is none. Change it in place, or assign to it."""
        if self._spelling is None:
            try:
                self._json = json.loads(self._body)
                self._spelling = _spell(self._json)
            except (ValueError, RecursionError):
                self._json, self._spelling = None, _spell(None)
        return self._json

    @json.setter
    def json(self, value: Any) -> None:
        self._json, self._spelling = value, ""


class Request(_Message):
    """The request as it goes over the wire, keys included. It may be one that is broken on purpose."""

    def __init__(self, operation: str, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.operation: str = operation
        self.method: str = given["method"]
        self.url: str = given["url"]
        self._is_skipped = False

    def skip(self) -> None:
        """Keeps the request from being sent."""
        self._is_skipped = True


class Reply(_Message):
    """A reply of any status."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.status: int = given["status"]


class Run(NamedTuple):
    url: str
    """The address that the API's paths are added to."""


_Before = TypeVar("_Before", bound=Callable[[Request], object])
_Check = TypeVar("_Check", bound=Callable[[Request, Reply], object])
_Once = TypeVar("_Once", bound="Callable[[], object] | Callable[[Run], object]")


@overload
def before(function: _Before, /) -> _Before: ...
@overload
def before(*operations: str) -> Callable[[_Before], _Before]: ...
def before(*operations: Any) -> Any:
    """Calls the function with each request to these operations, or to all, just before it is sent."""
    return _decorator("before", operations)


@overload
def check(function: _Check, /) -> _Check: ...
@overload
def check(*operations: str) -> Callable[[_Check], _Check]: ...
def check(*operations: Any) -> Any:
    """Calls the function with each request and its reply. A failed assertion, or returning False, is an error."""
    return _decorator("check", operations)


def setup(function: _Once) -> _Once:
    """Calls the function once, before testing. It may return values by their place, as a plan's `fixed` has them."""
    return _register("setup", (), function)


def teardown(function: _Once) -> _Once:
    """Calls the function once, after the last reply."""
    return _register("teardown", (), function)


class _Hook(NamedTuple):
    kind: str
    name: str
    operations: tuple[str, ...]
    function: Callable[..., Any]


_Function = TypeVar("_Function", bound=Callable[..., Any])
_hooks: list[_Hook] = []
_loop: Any = None


def _decorator(kind: str, operations: tuple[Any, ...]) -> Any:
    if len(operations) == 1 and callable(operations[0]):
        return _register(kind, ("*",), operations[0])
    if not all(isinstance(operation, str) for operation in operations):
        raise TypeError(f'{kind} takes names of operations, such as "getOrder" or "POST /orders"')
    return lambda function: _register(kind, operations or ("*",), function)


def _register(kind: str, operations: tuple[str, ...], function: _Function) -> _Function:
    _hooks.append(_Hook(kind, function.__name__, operations, function))
    return function


def _spell(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _result_of(hook: _Hook, *arguments: object) -> Any:
    global _loop
    result = hook.function(*arguments)
    if isinstance(result, (GeneratorType, AsyncGeneratorType)):
        raise TypeError(f"{hook.name} yields, so its body would never run")
    if isinstance(result, Awaitable):
        import asyncio

        _loop = _loop or asyncio.new_event_loop()
        return _loop.run_until_complete(result)
    return result


def _call_before(hook: _Hook, call: Mapping[str, Any]) -> dict[str, Any]:
    request = Request(call["operation"], call["request"])
    _result_of(hook, request)
    if request._is_skipped:
        return {"skip": True}
    headers, body = dict(Headers(request.headers)), base64.b64encode(request.body).decode()
    return {"request": {"method": request.method, "url": request.url, "headers": headers, "body": body}}


def _call_check(hook: _Hook, call: Mapping[str, Any]) -> dict[str, Any]:
    try:
        result = _result_of(hook, Request(call["operation"], call["request"]), Reply(call["reply"]))
    except AssertionError as failure:
        frame = traceback.extract_tb(failure.__traceback__)[-1]
        place = f"{os.path.basename(frame.filename)}, line {frame.lineno}"
        return {"failure": str(failure) or frame.line or "an assertion failed", "where": place}
    return {"failure": "it returned False"} if result is False else {}


def _call_once(hook: _Hook, call: Mapping[str, Any]) -> dict[str, Any]:
    import inspect

    wants_the_run = bool(inspect.signature(hook.function).parameters)
    values = _result_of(hook, *([Run(call["url"])] if wants_the_run else []))
    if hook.kind == "teardown" or values is None:
        return {}
    if not isinstance(values, Mapping):
        raise TypeError(f"{hook.name} must return a dict of values by their place, or None")
    return {"values": dict(values)}


def _trouble(error: BaseException) -> dict[str, Any]:
    """The traceback, from the first frame that is the user's."""

    def is_ours(frame: FrameType) -> bool:
        return frame.f_globals is globals() or frame.f_code.co_filename.startswith("<frozen importlib")

    frames = error.__traceback__
    while frames and is_ours(frames.tb_frame):
        frames = frames.tb_next
    return {"error": "".join(traceback.format_exception(type(error), error, frames))}


def _load(path: str) -> None:
    path = os.path.abspath(path)
    sys.argv, sys.path[:0] = [path], [os.path.dirname(path), os.getcwd()]
    loader = importlib.machinery.SourceFileLoader("__hooks__", path)
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(loader.name, loader, origin=path))
    module.__file__ = path
    sys.modules[loader.name] = module
    # Without `optimize`, PYTHONOPTIMIZE would take the assertions out.
    exec(compile(loader.get_data(path), path, "exec", dont_inherit=True, optimize=0), vars(module))  # noqa: S102


def _serve(path: str) -> None:
    """Answers restest's calls, which come on descriptor 3, on descriptor 4."""
    calls, answers = os.fdopen(3, "rb"), os.fdopen(4, "wb")
    os.set_inheritable(3, False)
    os.set_inheritable(4, False)
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR2, chain=True)

    def answer(work: Callable[..., dict[str, Any]], *arguments: object) -> None:
        try:
            line = json.dumps(work(*arguments), allow_nan=False, ensure_ascii=False)
        except BaseException as error:  # noqa: BLE001 - even sys.exit() is to be reported
            line = json.dumps(_trouble(error), ensure_ascii=False)
        answers.write(line.encode(errors="replace") + b"\n")
        answers.flush()

    def introduce() -> dict[str, Any]:
        _load(path)
        return {
            "protocol": 1,
            "hooks": [{"kind": it.kind, "name": it.name, "operations": it.operations} for it in _hooks],
        }

    answer(introduce)
    for line in calls:
        call = json.loads(line)
        hook = _hooks[call["hook"]]
        answer({"before": _call_before, "check": _call_check}.get(hook.kind, _call_once), hook, call)
