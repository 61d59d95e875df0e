"""What a whole run takes."""

from flopslib.hardware import Number

HOUR, DAY = 3600, 86400


def budget(tokens: Number, tokens_per_s_per_device: Number, devices: Number, price: Number) -> dict[str, Number]:
    """The columns `days`, `device_hours` and `cost`, at a `price` for each device-hour."""
    device_seconds = tokens / tokens_per_s_per_device
    device_hours = device_seconds / HOUR
    return {"days": device_seconds / devices / DAY, "device_hours": device_hours, "cost": device_hours * price}
