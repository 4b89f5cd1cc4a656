import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import weka.classifiers.trees.J48;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/**
 * Cross-validates J48. accuracy_learners.py describes the input and the output.
 *
 * <p>Usage: java -cp weka.jar J48Folds.java DATA.arff ID_COLUMN,... CLASS... &lt; FOLDS
 */
public class J48Folds {
  public static void main(String[] args) throws Exception {
    Instances data = read(args[0], args[1].split(","));
    List<String> classes = Arrays.asList(args).subList(2, args.length);
    BufferedReader folds = new BufferedReader(new InputStreamReader(System.in));
    String line;
    for (int fold = 0; (line = folds.readLine()) != null; fold++) {
      int[] test = Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray();
      J48 tree = new J48();
      tree.buildClassifier(without(data, test));
      for (int row : test) {
        System.out.println(fold + "," + describe(tree, data.instance(row), classes));
      }
    }
  }

  static Instances read(String path, String[] idColumns) throws Exception {
    Instances data = new Instances(new BufferedReader(new FileReader(path)));
    for (String name : idColumns) {
      if (data.attribute(name) != null) {
        data.deleteAttributeAt(data.attribute(name).index());
      }
    }
    data.setClassIndex(data.numAttributes() - 1);
    return data;
  }

  static Instances without(Instances data, int[] sortedRows) {
    Instances rest = new Instances(data, data.numInstances());
    for (int row = 0; row < data.numInstances(); row++) {
      if (Arrays.binarySearch(sortedRows, row) < 0) {
        rest.add(data.instance(row));
      }
    }
    return rest;
  }

  /** Numbers the classes as the caller does, not as the file declares them. */
  static String describe(J48 tree, Instance row, List<String> classes) throws Exception {
    Attribute target = row.classAttribute();
    int predicted = classes.indexOf(target.value((int) tree.classifyInstance(row)));
    double[] probabilities = tree.distributionForInstance(row);
    StringJoiner cells = new StringJoiner(",");
    cells.add(tree.measureNumLeaves() + "," + predicted);
    for (String name : classes) {
      cells.add(String.valueOf(probabilities[target.indexOfValue(name)]));
    }
    return cells.toString();
  }
}
