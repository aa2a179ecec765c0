"""From the exports of OpenTelemetry collectors to runs."""
