"""The one background job that needs the API."""

from api.front import warming
from tasks.beat import every

every(warming.EVERY / 4, warming.warm_pages)
