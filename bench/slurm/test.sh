#!/bin/bash
# Runs array.sbatch on a real one-node Slurm, and compares the merged shards with
# one plain run. Needs root and Debian's slurm-wlm. Slurm runs in namespaces of
# its own, where the only network is loopback and no daemon outlives the test.
set -euo pipefail
if [[ ${1:-} != inside ]]; then
  exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" inside
fi
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
chmod 755 .
ip link set lo up
# The resolver that Slurm uses ignores a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
hostname localhost

export SLURM_CONF=$work/slurm.conf VV=$here/../../bin/vv GOMLX_BACKEND=go
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost CPUs=2 RealMemory=8192
PartitionName=all Nodes=localhost Default=YES
CONF
mungekey --create --keyfile="$work/munge.key"
munged --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munge.pid" --log-file="$work/munge.log" --seed-file="$work/munge.seed"
slurmctld
slurmd

study=(uci --datasets concrete --methods normal,student --trials 4 --budget quick)
if ! timeout 180 sbatch --wait --array=1-3 "$here/array.sbatch" shards "${study[@]}"; then
  tail -n 20 ./*.log slurm-*.out
  exit 1
fi
"$VV" reproduce "${study[@]}" --out whole
"$VV" report shards --out merged
"$VV" report whole --out plain
test "$(find shards -name uci_trials.csv | wc -l)" = 3
grep -q '^uci,corrected,quick,concrete,student,ll,4,' merged/cells.csv
cmp merged/cells.csv plain/cells.csv
echo "3 Slurm shards gave the same tables as one run"
