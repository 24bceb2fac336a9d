"""The least that any such service must do: check the signature, parse the delivery, and enqueue it on arq."""

import hmac
import json
import os
import sys

import uvicorn
from arq import ArqRedis
from fastapi import FastAPI, Request, Response
from redis.asyncio import ConnectionPool

app = FastAPI()
redis = ArqRedis(ConnectionPool.from_url(os.environ["REDIS_URL"]))
SECRET = os.environ["GITHUB_WEBHOOK_SECRET"].encode()


@app.post("/webhook")
async def webhook(request: Request):
    body = await request.body()
    signature = "sha256=" + hmac.new(SECRET, body, "sha256").hexdigest()
    if not hmac.compare_digest(signature, request.headers["x-hub-signature-256"]):
        return Response(status_code=401)
    event = json.loads(body)
    if event["action"] != "opened":
        return Response(status_code=204)
    await redis.enqueue_job("review", event["number"], _job_id=request.headers["x-github-delivery"])
    return Response(status_code=202)


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]), access_log=False)
