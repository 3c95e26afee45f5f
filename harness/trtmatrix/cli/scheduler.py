"""trtmatrix scheduler"""

from trtmatrix.cli.groups import Address, Reach, tls_options, with_groups


@with_groups(reach=tls_options)
def command(*, address: Address = "", reach: Reach) -> None:
    """Start the Dask scheduler that workers join and that `run --scheduler` uses."""
    access = reach(address)
    import asyncio

    from trtmatrix.execution.cluster.serving import schedule_for
    from trtmatrix.report.progress import say

    asyncio.run(schedule_for(access, say))
