# shellcheck shell=bash
# The example job.
echo "Estimating pi on $HOSTNAME, by throwing darts at a circle"
for round in 1 2 3 4 5; do
    for ((i = 0; i < 20000; i++)); do ((RANDOM ** 2 + RANDOM ** 2 < 32768 ** 2 && hits++)); done
    estimate=$((hits * 2 / round))
    echo "after $((round * 20000)) darts: ${estimate:0:1}.${estimate:1}"
    sleep 0.6
done
echo "Done"
