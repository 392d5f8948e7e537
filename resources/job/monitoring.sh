# shellcheck shell=bash
# . monitoring.sh: enables Open MPI's monitoring of traffic between ranks. Other MPI libraries ignore it.
mkdir -p "$BATCHDECK_FOLDER/task-output/profile" || exit
export OMPI_MCA_pml_monitoring_enable=1 OMPI_MCA_pml_monitoring_enable_output=3
export OMPI_MCA_pml_monitoring_filename=$BATCHDECK_FOLDER/task-output/profile/mpi
# An explicit list of PML components must include "monitoring", which the site's settings may omit.
bd_pml_components=${OMPI_MCA_pml:-$(ompi_info --parsable --param pml base --level 9 2>/dev/null | sed -n 's/^mca:pml:base:param:pml:value://p' | tr -d '"')}
case $bd_pml_components in "" | ^* | *monitoring*) ;; *) export OMPI_MCA_pml=$bd_pml_components,monitoring ;; esac
