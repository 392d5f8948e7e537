#include "backend/launch/payload/split_array_methods.h"

namespace bd {

void addSplitArrayMethods(JobSpec& spec)
{
    const auto addMethods = [&spec](const QString& names, const QString& body) {
        for (const QString& name : names.split(' '))
            spec.addInternalFile(
                "labs/@batchdeck_split_array/" + name + ".m",
                QString("function result = %1(varargin)\n" + body + "\nend\n").arg(name).toUtf8());
    };
    // Every part has the class of the whole array.
    addMethods("isbool iscell ischar isfloat isinteger islogical isnumeric issparse isstruct",
               "result = %1(batchdeck_get_part(varargin{1}));");
    // Octave calls logical for a condition.
    addMethods("all any arrayfun condeig fft ifft isbanded iscellstr iscomplex "
               "isdefinite isdiag isequal "
               "isequaln isfield "
               "ishermitian ishghandle isindex isreal issymmetric istril istriu isvarname jsonencode logical "
               "mat2cell "
               "nzmax size_equal sizeof str2double strcmp strcmpi strncmp strncmpi struct2cell",
               "result = batchdeck_apply_gathered('%1', varargin);");
    addMethods("cat ctranspose fft2 fftn horzcat ifft2 ifftn num2cell permute repmat reshape resize saveobj "
               "squeeze transpose vertcat",
               "batchdeck_refuse_operation('%1');");
}

} // namespace bd
