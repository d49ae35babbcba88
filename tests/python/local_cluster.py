"""A real Spark cluster on loopback, for the tests and the benchmark."""

import os
import sys
from pathlib import Path

import maybeset
from pyspark.sql import SparkSession


def start(megabytes, settings):
    """Two executor processes with one core each, and this much heap for each and for the driver."""
    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {
        "spark.master": f"local-cluster[2,1,{megabytes}]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{megabytes}m",
        "spark.executor.memory": f"{megabytes}m",
        "spark.executorEnv.PYTHONPATH": str(Path(maybeset.__file__).absolute().parents[1]),
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.master.rest.enabled": False,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
        **settings,
    }
    return SparkSession.builder.config(map=settings).getOrCreate()
