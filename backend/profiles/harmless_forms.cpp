#include "backend/profiles/harmless_forms.h"

#include "core/shell_words.h"

#include <QRegularExpression>

namespace bd {
namespace {

QRegularExpression compileAnchored(const QString& pattern)
{
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern));
}

bool isPath(const QString& argument)
{
    static const QRegularExpression path = compileAnchored(R"((~|\.{0,2}/|\$\{?[A-Z_]+)[\w./~+:${}-]*)");
    return argument.contains(path);
}

// Options whose value is a name, a number or a format in the programs that isHarmlessArgument() lists.
bool isKnownOption(const QString& option)
{
    static const QRegularExpression known =
        compileAnchored("--(account|constraint|contiguous|cores-per-socket|cpus-per-(task|gpu)|distribution|"
                        "exclude|exclusive|"
                        "gpus(-per-(node|task))?|gres(-flags)?|hint|licenses|mail-type|mem(-per-(cpu|gpu))?|"
                        "nice|(no-)?requeue|"
                        "nodelist|nodes|ntasks(-per-(node|core|socket))?|oversubscribe|partition|prefer|qos|"
                        "reservation|signal|"
                        "sockets-per-node|switches|threads-per-core|time(-min)?|tmp|mpi|cpu-bind|bind-to|map-"
                        "by|rank-by|format|"
                        "states|name)|-([ACGNPRclmnpqrt]|pe|gpu|app|binding|ppn|np|cwd)");
    return option.contains(known);
}

// `previous` is the preceding argument in a command that runs `program`.
bool isHarmlessArgument(const QString& argument, const QString& previous, const QString& program)
{
    static const QRegularExpression knownPrograms =
        compileAnchored("(.*/"
                        ")?(sbatch|squeue|srun|qsub|qstat|bsub|bjobs|mpirun|mpiexec|aprun|jsrun|ibrun|conda|"
                        "mamba|micromamba)");
    static const QRegularExpression plain = compileAnchored(
        R"(--[a-z][a-z-]*|-[A-Za-z]|-(no[a-z]+|np|maxtime|singleCompThread)|\d{1,3}|run|exec|hold|release|)"
        R"(python[\d.]*|octave(-cli)?|matlab|\d?>&\d|\d?>/dev/null|([\W_]|%[\d.]*[A-Za-z])*|(?=.*\{)(?!.*//)(\{\w+\}|[a-z_]{1,16}\b|-[A-Za-z]|\d{1,3}\b|[.:=,/-])+)");
    const QString option = argument.contains('=') ? argument.section('=', 0, 0) : previous;
    return argument.contains(plain) || isPath(argument) ||
           (argument.startsWith("--") && isPath(argument.section('=', 1))) ||
           (program.contains(knownPrograms) &&
            (isKnownOption(argument) || isKnownOption(option) || option == "-o"));
}

bool isHarmlessSetupCommand(QString command)
{
    static const QRegularExpression assignment =
        compileAnchored(R"re((?:export\s+)?(\w+)=(?|"([^"]*)"|'([^']*)'|([^\s"']*)))re");
    static const QRegularExpression known = compileAnchored(
        QString(
            R"re((module(\s+-+[a-z]+)*\s+(load|add|unload|rm|purge|reset|restore|swap|switch|use)|)re"
            R"re(ml|spack\s+load|unset)(\s+WORD)*|)re"
            R"re((conda|mamba|micromamba|source|spack\s+env)\s+(de)?activate(\s+WORD)?|(source|\.|cd)\s+WORD|)re"
            R"re(eval\s+"\$\(WORD\s+shell(\.bash)?\s+hook(\s+(-s|--shell)\s+bash)?\)"|)re"
            R"re(source\s+"?\$\(conda\s+info\s+--base\)"?/etc/profile\.d/conda\.sh"?|)re"
            R"re(ulimit(\s+(-[A-Za-z]+|unlimited|\d+))+|umask\s+[0-7]{3,4}|set(\s+([-+][euo]+|pipefail))+|)re")
            .replace("WORD", R"re(("[\w./~+${}-]+"|[\w./~+${}-]+))re"));
    command = command.trimmed();
    const auto match = assignment.match(command);
    return match.hasMatch() ? isHarmlessVariable(match.captured(1), match.captured(2))
                            : command.contains(known);
}

} // namespace

bool isHarmlessVariable(const QString& name, const QString& value)
{
    static const QRegularExpression counts = compileAnchored(R"((\w+_)?N?THREADS|CUDA_VISIBLE_DEVICES)");
    static const QRegularExpression number = compileAnchored(R"(\d{1,3}(,\d{1,3})*|\$\{?[A-Z_]+(:-\d)?\}?)");
    static const QRegularExpression settings = compileAnchored(
        "OMP_(PROC_BIND|PLACES|STACKSIZE|DYNAMIC|SCHEDULE|WAIT_POLICY)|KMP_AFFINITY|MKL_(DYNAMIC|CBWR)|"
        "OMPI_MCA_(btl|pml|mtl|osc)|I_MPI_(PIN|PIN_DOMAIN|FABRICS)|UCX_TLS|FI_PROVIDER|LANG|LC_(ALL|CTYPE|"
        "NUMERIC)|TZ|"
        "MPLBACKEND|PYTHON(UNBUFFERED|NOUSERSITE|DONTWRITEBYTECODE)|HDF5_USE_FILE_LOCKING|"
        "SLURM_(CLUSTERS|MPI_TYPE|EXPORT_ENV)|SGE_CELL|CC|CXX|FC|MPICXX");
    static const QRegularExpression simpleValue = compileAnchored(R"([\w.,^/+=-]{0,40})");
    static const QRegularExpression paths = compileAnchored(
        "(LD_LIBRARY_|LIBRARY_|PYTHON|MODULE|OCTAVE_|MATLAB|C|PKG_CONFIG_)?PATH|TMPDIR|R_LIBS(_USER)?|"
        "SLURM_CONF|SGE_ROOT|CONDOR_CONFIG|(CUDA|JAVA)_HOME");
    return (name.contains(counts) && value.contains(number)) ||
           (name.contains(settings) && value.contains(simpleValue)) ||
           (name.contains(paths) && isPath(value));
}

bool isHarmlessSetupLine(const QString& line)
{
    static const QRegularExpression separators(";|&&");
    return !line.trimmed().endsWith("&&") &&
           std::ranges::all_of(line.split(separators), isHarmlessSetupCommand);
}

bool isHarmlessSubmitOption(const QStringList& arguments)
{
    // Slurm and PBS options that are harmless only with these values, then HTCondor and HPC Pack options.
    static const QRegularExpression otherOptions = compileAnchored(
        R"(--export[= ](ALL|NONE)|-W ([\d:]+|(group_list|umask)=\w+)|-[Vx]|-M \d+[A-Z]*|)"
        R"((?i)(request_\w+|requirements|rank|universe|priority|accounting_group|\+JobFlavour)\s*=.*|)"
        R"(/(num(cores|nodes|sockets)|nodegroup|priority|exclusive|memorypernode|projectname):.*)");
    // A scheduler may split one item into several options.
    const bool hasFurtherOption = !arguments.filter(" -").isEmpty();
    return (isKnownOption(arguments.first().section('=', 0, 0)) && !hasFurtherOption) ||
           arguments.join(' ').contains(otherOptions);
}

bool isHarmlessCommand(const QString& text)
{
    static const QRegularExpression programName = compileAnchored(R"([\w./~+${}-]+)");
    static const QRegularExpression separator = compileAnchored(R"(\|\|?|&&|;)");
    const auto arguments = splitShellArguments(QString(text).trimmed().replace('\n', " ; "));
    QString program;
    QString previous;
    for (const QString& argument : arguments.value_or(ShellArguments()).list) {
        if (argument.contains(separator))
            program.clear();
        else if (program.isEmpty() ? !argument.contains(programName)
                                   : !isHarmlessArgument(argument, previous, program))
            return false;
        else if (program.isEmpty())
            program = argument;
        previous = argument;
    }
    return arguments.has_value();
}

} // namespace bd
